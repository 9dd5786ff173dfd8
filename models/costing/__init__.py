"""From coded walls and a rate book to an estimate."""
