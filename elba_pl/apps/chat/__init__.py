"""`elba chat`: a person is the Commander, in a page on loopback."""
