"""How each shipped bundle is made, from simulation to the figures in the manual."""
