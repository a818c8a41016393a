:- module(flip, [flip/2]).

flip(dark, light).
flip(light, dark).
