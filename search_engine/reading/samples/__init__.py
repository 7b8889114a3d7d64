"""The samples of a batch. `splitting` finds them among `folders`, in a `table`, or in a file of `queries`."""
