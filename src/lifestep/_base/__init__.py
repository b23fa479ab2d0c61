"""What every layer may use: rules, arguments, boxes, blocks, progress and interrupts."""
