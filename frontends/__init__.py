"""What evaluate's loader never needs: the file readers, the command and the Space."""
