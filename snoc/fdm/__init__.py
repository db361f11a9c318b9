"""FDM-net (Cao et al. 2020): training pairs for novel objects, made by swapping regions."""
