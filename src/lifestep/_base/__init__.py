"""What every layer may use: rules, arguments, boxes, blocks, the run loop and interrupts."""
