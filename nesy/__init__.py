"""Write what you know in Prolog; nesy learns the rest."""
