"""Changes to tables. Each is made in `store.change`, which locks the table."""
