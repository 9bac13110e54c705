"""An answer runs in another process than its check. Pickles go towards it, and only JSON comes back."""
