"""`general` beside `small`, and beside its vision-language model as that comes."""
