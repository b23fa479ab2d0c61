"""What nearly every layer uses: arguments, boxes, errors, progress and interrupts."""
