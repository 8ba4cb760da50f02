#include "library.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In FMI 2, and in FMI 3 if that differs. */
static const char *const NAMES[FMI_GET][2] = {
    [FMI_INSTANTIATE] = {"Instantiate", "InstantiateModelExchange"},
    [FMI_INSTANTIATE_COSIMULATION] = {"Instantiate", "InstantiateCoSimulation"},
    [FMI_FREE_INSTANCE] = {"FreeInstance"},
    [FMI_SET_LOGGING] = {"SetDebugLogging"},
    [FMI_ENTER_CONFIGURATION] = {"EnterConfigurationMode"},
    [FMI_EXIT_CONFIGURATION] = {"ExitConfigurationMode"},
    [FMI_SET_UP_EXPERIMENT] = {"SetupExperiment"},
    [FMI_ENTER_INITIALISATION] = {"EnterInitializationMode"},
    [FMI_EXIT_INITIALISATION] = {"ExitInitializationMode"},
    [FMI_TERMINATE] = {"Terminate"},
    [FMI_ENTER_EVENT_MODE] = {"EnterEventMode"},
    [FMI_UPDATE_DISCRETE] = {"NewDiscreteStates", "UpdateDiscreteStates"},
    [FMI_ENTER_CONTINUOUS_MODE] = {"EnterContinuousTimeMode"},
    [FMI_COMPLETED_STEP] = {"CompletedIntegratorStep"},
    [FMI_SET_TIME] = {"SetTime"},
    [FMI_SET_STATES] = {"SetContinuousStates"},
    [FMI_GET_STATES] = {"GetContinuousStates"},
    [FMI_GET_NOMINALS] = {"GetNominalsOfContinuousStates"},
    [FMI_GET_DERIVATIVES] = {"GetDerivatives", "GetContinuousStateDerivatives"},
    [FMI_GET_INDICATORS] = {"GetEventIndicators"},
    [FMI_ENTER_STEP_MODE] = {"EnterStepMode"},
    [FMI_DO_STEP] = {"DoStep"},
    [FMI_GET_BOOLEAN_STATUS] = {"GetBooleanStatus"},
    [FMI_GET_REAL_STATUS] = {"GetRealStatus"},
    [FMI_GET_STATE] = {"GetFMUstate", "GetFMUState"},
    [FMI_SET_STATE] = {"SetFMUstate", "SetFMUState"},
    [FMI_FREE_STATE] = {"FreeFMUstate", "FreeFMUState"},
    [FMI_STATE_SIZE] = {"SerializedFMUstateSize", "SerializedFMUStateSize"},
    [FMI_SERIALISE] = {"SerializeFMUstate", "SerializeFMUState"},
    [FMI_DESERIALISE] = {"DeSerializeFMUstate", "DeserializeFMUState"},
};

static const char *const TYPES[FMU_TYPE_COUNT][2] = {
    {"Real", "Float64"}, {"Float32"},          {"Int8"},   {"UInt8"}, {"Int16"},
    {"UInt16"},          {"Integer", "Int32"}, {"UInt32"}, {"Int64"}, {"UInt64"},
    {"Boolean"},         {"String"},           {"Binary"}};

const char *fmi_name(fmi_function function, uint32_t version, char *name) {
  const char *verb = function >= FMI_SET ? "Set" : function >= FMI_GET ? "Get" : "";
  const char *const *row = *verb ? TYPES[(function - FMI_GET) % FMU_TYPE_COUNT] : NAMES[function];
  snprintf(name, FMI_NAME_SIZE, "fmi%u%s%s", version, verb, row[version == 3 && row[1]]);
  return name;
}

/* Loads the libraries that lie beside the FMU's own, which may need them and have no path to them.
 * One may need another, so this goes on while it helps. */
static void load_neighbours(const char *path) {
  char *pattern = calloc(2 * strlen(path) + sizeof "*.so*", 1), *to = pattern;
  if (!pattern) return;
  for (const char *from = path, *last = strrchr(path, '/'); from <= last; *to++ = *from++)
    if (strchr("*?[\\", *from)) *to++ = '\\';
  strcpy(to, "*.so*");
  glob_t found = {0};
  glob(pattern, 0, NULL, &found);
  for (size_t loaded = 0, before = SIZE_MAX; loaded != before;) {
    before = loaded, loaded = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
      loaded += strcmp(found.gl_pathv[i], path) && dlopen(found.gl_pathv[i], RTLD_NOW | RTLD_LOCAL);
  }
  globfree(&found);
  free(pattern);
}

/* A library that was compiled from sources may have the model's identifier before its names. */
static fmi_any *find(void *handle, const char *identifier, const char *name) {
  void *symbol = dlsym(handle, name);
  char *prefixed;
  if (!symbol && asprintf(&prefixed, "%s_%s", identifier, name) >= 0) {
    symbol = dlsym(handle, prefixed);
    free(prefixed);
  }
  fmi_any *function;
  memcpy(&function, &symbol, sizeof function);
  return function;
}

const char *fmi_open(fmi_library *library, const fmu_table *table) {
  char *path, name[FMI_NAME_SIZE];
  if (asprintf(&path, "%s/%s", table->folder, table->library) < 0) return "there is no memory";
  if (!(library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL))) {
    load_neighbours(path);
    library->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  }
  const char *reason = library->handle ? NULL : dlerror();
  if (reason && !strncmp(reason, path, strlen(path))) reason += strlen(path) + strlen(": ");
  free(path);
  for (int i = 0; library->handle && i < FMI_FUNCTION_COUNT; i++)
    library->functions[i] =
        find(library->handle, table->identifier, fmi_name(i, table->head.version, name));
  return reason;
}

/* Many FMUs do not survive being unloaded. One that has its state in globals needs them afresh. */
void fmi_close(fmi_library *library, const fmu_table *table) {
  if (library->handle && table->head.flags & FMU_ONLY_ONCE) dlclose(library->handle);
}
