#!/usr/bin/env bash
# Remakes the stock models of `diffusion` and `mapper` in the present folder, with the podium on the
# PATH. A model that is finished there already is kept. The teachers are the models in that podium,
# so build it again between a new diffusion and its mapper.
#
#   remake.sh [NAME]...     such as mapper-heavy; by default all eight
set -euo pipefail

(($# > 0)) || set -- {diffusion,mapper}-{light,medium,heavy,default}
for name; do
  policy=${name%%-*}
  regime=${name#*-}
  machines=(-m "$regime" -m "$regime-unequal")
  case $name in
    diffusion-light) policy+=:search=600 ;; # Little is left to gain there.
    mapper-light) policy+=:teacher=diffusion-light,updates=100,validation=64 ;;
    mapper-medium) policy+=:teacher=diffusion-medium,updates=800,validation=64 ;;
    mapper-heavy) policy+=:teacher=diffusion-heavy,updates=1000,validation=32,finals=400 ;;
    diffusion-default) policy+=:search=1600 machines=() ;;
    mapper-default) policy+=:search=360 machines=() ;;
  esac
  podium train "$policy" "${machines[@]}" -o "$name.h5" --resume
done
