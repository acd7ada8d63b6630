"""Scanners and PACS in the window. pynetdicom is imported on a lane, when it is needed."""
