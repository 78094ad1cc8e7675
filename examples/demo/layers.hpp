// How a framework uses respool: plan each layer once, then run it again and again.
#pragma once

// Prints the time and throughput of a few layers of real models.
void time_model_layers();
