"""DICOM over the network. Nothing here listens or connects until a person has set it up."""
