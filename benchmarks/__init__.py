"""Speed and accuracy, measured side by side with other programs."""
