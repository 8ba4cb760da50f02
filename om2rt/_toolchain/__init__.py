"""Finding, installing and driving omc, the C tools and SUNDIALS."""
