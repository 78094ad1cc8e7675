// A picture on which the resize modes differ visibly.
#pragma once

#include "image.hpp"

// Rings that grow ever finer on the left, thin slanted lines on the right, a small colour wheel in
// the centre and a ramp of hues along the bottom.
Picture test_chart();
