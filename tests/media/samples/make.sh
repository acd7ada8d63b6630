#!/bin/sh
# Draws the samples: 30 frames of FFmpeg's test card at 25 a second. OpenCV cannot write these.
draw() { ffmpeg -v error -y -f lavfi -i testsrc=s=64x48:r=25:d=1.2 -threads 1 "$@"; }
time="creation_time=2024-03-05T08:15:30Z"
h264="-c:v libx264 -pix_fmt yuv420p -g 10 -bf 3"
draw $h264 b_frames.avi
draw -c:v mpeg4 -bf 2 -metadata date=2024-03-05T08:15:30Z mpeg4.avi
draw $h264 -vf setsar=4/3 -metadata $time -movflags faststart wide.mp4
ffmpeg -v error -y -i wide.mp4 -c copy -metadata:s:v rotate=90 -movflags use_metadata_tags \
    -metadata com.apple.quicktime.creationdate=2024-03-05T09:15:30+0100 turned.mov
draw $h264 -metadata $time a.mkv
draw -c:v libvpx -metadata $time -f webm - > streamed.webm
draw -metadata $time -q:v 12 a.wmv
draw $h264 -flags +ildct+ilme interlaced.mts
draw -c:v mpeg2video -bf 2 -q:v 12 a.mpg
draw a.gif
