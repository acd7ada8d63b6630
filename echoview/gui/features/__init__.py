"""Each feature's commands, and what it adds to the window. Heavy imports wait for first use."""
