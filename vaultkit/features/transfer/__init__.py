"""Import and export. Each format's module turns what it reads into a Bundle; `placing` stages that."""
