target datalayout = "not a layout"
target datalayout = "e"
