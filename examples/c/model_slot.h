// The model that a service is serving now. Start it as {PTHREAD_MUTEX_INITIALIZER, NULL}.
#pragma once

#include <lpdcs/lpdcs.h>
#include <pthread.h>

typedef struct model_slot {
  pthread_mutex_t lock;
  lpdcs_model* model;
} model_slot;

// A request uses this model for all of its calls, and then releases it.
static inline lpdcs_model* slot_borrow(model_slot* slot) {
  pthread_mutex_lock(&slot->lock);
  lpdcs_model* model = lpdcs_retain(slot->model);
  pthread_mutex_unlock(&slot->lock);
  return model;
}

// No request waits for the load, and a bad file leaves the old model in place.
static inline lpdcs_status slot_load(model_slot* slot, const char* path) {
  lpdcs_model* fresh;
  const lpdcs_status status = lpdcs_load(path, &fresh);
  if (status != LPDCS_OK) return status;
  pthread_mutex_lock(&slot->lock);
  lpdcs_model* old = slot->model;
  slot->model = fresh;
  pthread_mutex_unlock(&slot->lock);
  lpdcs_release(old);  // It lives on until its last request ends.
  return LPDCS_OK;
}
