"""The stock paintings, painted by code. A painting is `(rows, columns, 4)` sRGB with alpha, bottom row first."""
