"""Results leave the program: as tables, PDF, DICOM, pictures and training labels."""
