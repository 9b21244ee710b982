"""Reading untrusted SVG, and reducing it to the plain form that is drawn."""
