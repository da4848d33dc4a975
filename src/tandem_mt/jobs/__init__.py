"""What a user asks for, one file each, put together from the other rooms."""
