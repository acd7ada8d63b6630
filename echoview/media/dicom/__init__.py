"""DICOM: the header, the place of each frame in the file, and its pixels."""
