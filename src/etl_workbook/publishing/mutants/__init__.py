"""Prove a lesson's checks on slightly damaged right answers. See docs/proving-lessons.md."""
