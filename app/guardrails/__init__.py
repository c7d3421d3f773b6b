"""Pure checks of calls, plans and text. None of them does any I/O."""
