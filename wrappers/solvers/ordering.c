/* Minimum degree on a quotient graph, with approximate degrees.
 *
 *   P. R. Amestoy, T. A. Davis and I. S. Duff, An approximate minimum degree ordering algorithm,
 *   SIAM J. Matrix Anal. Appl. 17, 1996.
 *
 * An eliminated state stays in the graph as an element, which stands for the clique of its column
 * of L. An element whose clique lies inside a newer one is absorbed. So no list of links grows.
 */
#include "ordering.h"

#include <math.h>
#include <stdlib.h>

#define NONE UINT32_MAX

/* A hub has so many links that it is not worth tracking. The hubs come last, as a full block. */
typedef enum role { VARIABLE, HUB, ELEMENT, ABSORBED } role;

typedef struct node {
  role role;
  size_t first_link;
  uint32_t link_count;
  uint32_t degree, previous, next; /* a variable's place in the list of its degree */
  uint32_t stage;                  /* at which an element was made */
  uint32_t outside;                /* an element's members that are not in the newest clique */
  uint32_t seen;                   /* the latest pass that met it */
} node;

typedef struct graph {
  uint32_t n;
  node *nodes;
  uint32_t *links;
  uint32_t *by_degree; /* (n): the heads of the lists */
  uint32_t least_degree, pass;
  om2rt_ordering *result;
  size_t capacity; /* of the result's rows */
} graph;

static void enlist(graph *g, uint32_t i, size_t degree) {
  node *v = &g->nodes[i];
  v->degree = (uint32_t)degree;
  v->previous = NONE;
  v->next = g->by_degree[degree];
  if (v->next != NONE) g->nodes[v->next].previous = i;
  g->by_degree[degree] = i;
  if (degree < g->least_degree) g->least_degree = v->degree;
}

static void delist(graph *g, uint32_t i) {
  const node *v = &g->nodes[i];
  if (v->next != NONE) g->nodes[v->next].previous = v->previous;
  *(v->previous == NONE ? &g->by_degree[v->degree] : &g->nodes[v->previous].next) = v->next;
}

/* Whether the current pass meets the node for the first time. */
static int meet(graph *g, uint32_t i) {
  const int is_new = g->nodes[i].seen != g->pass;
  g->nodes[i].seen = g->pass;
  return is_new;
}

static void add_link(graph *g, uint32_t from, uint32_t to) {
  node *v = &g->nodes[from];
  g->links[v->first_link + v->link_count++] = to;
}

/* Links the states both ways, once for each pair. Returns the number of hubs. */
static uint32_t connect(graph *g, const om2rt_sparsity *s) {
  for (uint32_t m = 0; m < s->column_start[g->n]; m++) g->nodes[s->rows[m]].link_count++;
  size_t first = 0;
  for (uint32_t j = 0; j < g->n; j++) {
    g->nodes[j].first_link = first;
    first += g->nodes[j].link_count + (s->column_start[j + 1] - s->column_start[j]);
    g->nodes[j].link_count = 0;
    g->by_degree[j] = NONE;
  }
  for (uint32_t j = 0; j < g->n; j++) {
    for (uint32_t m = s->column_start[j]; m < s->column_start[j + 1]; m++) {
      add_link(g, j, s->rows[m]);
      add_link(g, s->rows[m], j);
    }
  }

  uint32_t hubs = 0;
  for (uint32_t j = g->n; j-- > 0;) {
    node *v = &g->nodes[j];
    const uint32_t *links = g->links + v->first_link, count = v->link_count;
    g->pass++;
    meet(g, j);
    v->link_count = 0;
    for (uint32_t m = 0; m < count; m++)
      if (meet(g, links[m])) add_link(g, j, links[m]);
    if (v->link_count > 10 * sqrt(g->n)) {
      v->role = HUB;
      hubs++;
    } else {
      enlist(g, j, v->link_count);
    }
  }
  return hubs;
}

/* Writes the pivot's column of L: its variables, and the members of its elements. */
static void form_clique(graph *g, uint32_t pivot, uint32_t stage) {
  om2rt_ordering *r = g->result;
  node *p = &g->nodes[pivot];
  uint32_t end = r->start[stage];
  g->pass++;
  meet(g, pivot);
  for (uint32_t m = 0; m < p->link_count; m++) {
    const uint32_t i = g->links[p->first_link + m];
    node *other = &g->nodes[i];
    if (other->role == ELEMENT) {
      for (uint32_t k = r->start[other->stage]; k < r->start[other->stage + 1]; k++)
        if (meet(g, r->rows[k])) r->rows[end++] = r->rows[k];
      other->role = ABSORBED;
    } else if (other->role != ABSORBED && meet(g, i)) {
      r->rows[end++] = i;
    }
  }
  p->role = ELEMENT;
  p->stage = stage;
  r->order[stage] = pivot;
  r->start[stage + 1] = end;
}

static void count_outsiders(graph *g, const node *member) {
  for (uint32_t m = 0; m < member->link_count; m++) {
    const uint32_t i = g->links[member->first_link + m];
    node *e = &g->nodes[i];
    if (e->role != ELEMENT) continue;
    if (meet(g, i)) e->outside = g->result->start[e->stage + 1] - g->result->start[e->stage];
    e->outside--;
  }
}

/* Replaces a member's links into the clique by one to the pivot. Returns a bound on the number of
 * its neighbours outside the clique. */
static size_t relink(graph *g, uint32_t member, uint32_t pivot) {
  node *v = &g->nodes[member];
  const uint32_t *links = g->links + v->first_link, count = v->link_count;
  size_t outside = 0;
  v->link_count = 0;
  for (uint32_t m = 0; m < count; m++) {
    node *other = &g->nodes[links[m]];
    if (links[m] == pivot) continue;
    if (other->role == ELEMENT && other->outside == 0) other->role = ABSORBED;
    if (other->role == ABSORBED || (other->role != ELEMENT && other->seen == g->pass)) continue;
    outside += other->role == ELEMENT ? other->outside : 1;
    add_link(g, member, links[m]);
  }
  add_link(g, member, pivot);
  return outside;
}

static void eliminate_least(graph *g, uint32_t stage) {
  while (g->by_degree[g->least_degree] == NONE) g->least_degree++;
  const uint32_t pivot = g->by_degree[g->least_degree];
  delist(g, pivot);
  form_clique(g, pivot, stage);

  const uint32_t *clique = g->result->rows + g->result->start[stage];
  const size_t size = g->result->start[stage + 1] - g->result->start[stage];
  for (size_t m = 0; m < size; m++)
    if (g->nodes[clique[m]].role == VARIABLE) count_outsiders(g, &g->nodes[clique[m]]);
  for (size_t m = 0; m < size; m++) {
    if (g->nodes[clique[m]].role != VARIABLE) continue;
    const size_t degree = size - 1 + relink(g, clique[m], pivot), most = g->n - stage - 2;
    delist(g, clique[m]);
    enlist(g, clique[m], degree < most ? degree : most);
  }
}

static om2rt_ordering_outcome eliminate_all(graph *g, uint32_t hubs, size_t most_entries) {
  om2rt_ordering *r = g->result;
  const uint32_t first_hub = g->n - hubs;
  for (uint32_t i = 0, stage = first_hub; i < g->n; i++)
    if (g->nodes[i].role == HUB) r->order[stage++] = i;

  for (uint32_t stage = 0; stage < g->n; stage++) {
    if (r->start[stage] + (size_t)g->n > g->capacity) {
      g->capacity = 2 * (r->start[stage] + (size_t)g->n);
      uint32_t *rows = realloc(r->rows, g->capacity * sizeof *rows);
      if (!rows) return OM2RT_NO_MEMORY;
      r->rows = rows;
    }
    if (stage < first_hub) {
      eliminate_least(g, stage);
    } else {
      uint32_t end = r->start[stage];
      for (uint32_t later = stage + 1; later < g->n; later++) r->rows[end++] = r->order[later];
      r->start[stage + 1] = end;
    }
    if (r->start[stage + 1] > most_entries) return OM2RT_TOO_FULL;
  }
  return OM2RT_ORDERED;
}

om2rt_ordering_outcome om2rt_order(size_t n, const om2rt_sparsity *pattern, size_t most_entries,
                                   om2rt_ordering *result) {
  *result = (om2rt_ordering){calloc(n, sizeof(uint32_t)), calloc(n + 1, sizeof(uint32_t)), NULL};
  graph g = {.n = (uint32_t)n,
             .nodes = calloc(n, sizeof(node)),
             .links = calloc(2 * (size_t)pattern->column_start[n] + 1, sizeof(uint32_t)),
             .by_degree = calloc(n, sizeof(uint32_t)),
             .result = result};
  om2rt_ordering_outcome outcome = OM2RT_NO_MEMORY;
  if (result->order && result->start && g.nodes && g.links && g.by_degree)
    outcome = eliminate_all(&g, connect(&g, pattern), most_entries);
  free(g.nodes);
  free(g.links);
  free(g.by_degree);
  return outcome;
}

void om2rt_ordering_release(om2rt_ordering *result) {
  free(result->order);
  free(result->start);
  free(result->rows);
}
