"""`python -m deskhand` is the `deskhand` command."""

from .cli import main

raise SystemExit(main())
