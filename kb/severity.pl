:- dynamic severe/1.
