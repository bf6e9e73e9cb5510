code-fold: true
toc-expand: true
