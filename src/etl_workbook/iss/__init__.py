"""The International Space Station: logs of its position, pictures of them, and when to look up."""
