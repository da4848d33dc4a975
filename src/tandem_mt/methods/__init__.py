"""One file a training method: its losses, and nothing about time, disks or logging."""
