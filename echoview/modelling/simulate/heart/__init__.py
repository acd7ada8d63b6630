"""Echo clips: anatomy is painted in millimetres, scanned, then put on a scanner's screen."""
