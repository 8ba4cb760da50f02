/* Included ahead of a module's sources, in which every other symbol is hidden. */
struct om2rt_model;
__attribute__((visibility("default"))) const struct om2rt_model *om2rt_module(void);
