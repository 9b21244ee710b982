"""Turn PDF, EPS, TikZ, SVG and raster figures into SVG that can be edited."""
