"""The live window, which lies over the main one while a person scans."""
