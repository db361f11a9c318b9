"""What every layer needs: errors, the console, the device, and the base of the parameters."""
