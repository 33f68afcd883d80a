"""What is indexed on purpose: which files a folder stands for, and keeping up with them."""
