"""A report as DICOM objects that join the source study."""
