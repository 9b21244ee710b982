"""The steps of OCR: find lines, fit them to their ink, and read them."""
