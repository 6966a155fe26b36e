#include "online_anytime.h"
#include "interrupt.h"

#include <math.h>

/* Later chains would have too little of the level to be of use, so their batches are passed over.
 */
enum { MAX_CHAINS = 64 };

typedef struct {
  double known, length, wealth[MAX_ALTERNATIVES];
} chain;

static double kth_weight(double k) { return 1 / (k * (k + 1)); }

double anytime_p(const double *e, ptrdiff_t batches, int alternatives, const double *issued,
                 const double *known) {
  chain chains[MAX_CHAINS] = {{0}};
  double largest = 1;
  for (ptrdiff_t i = 0; i < batches; i++) {
    allow_interrupt(i);
    int c = 0;
    while (c < MAX_CHAINS && chains[c].length > 0 && chains[c].known > issued[i]) c++;
    if (c == MAX_CHAINS) continue;
    chain *own = &chains[c];
    own->known = known[i];
    own->length++;
    double evidence = 1 / (own->length + 1);
    for (int a = 0; a < alternatives; a++) {
      own->wealth[a] = fmin((own->wealth[a] + kth_weight(own->length)) * e[i + a * batches], 1e300);
      evidence += own->wealth[a] / alternatives;
    }
    largest = fmax(largest, evidence * kth_weight(c + 1));
  }
  return 1 / largest;
}
