"""The experiments of Hwang and Choi's paper."""
