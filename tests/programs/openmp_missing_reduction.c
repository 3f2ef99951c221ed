// A parallel loop adds to a shared sum. Its other constructs are sound.
// EXPECT: race
// NEEDS: cxx
// FLAGS: -fopenmp
#include <assert.h>
#include <omp.h>

enum { SIZE = 8 };

int squares[SIZE], sum, arrivals, from_task;

int main(void) {
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < SIZE; i++)
            squares[i] = i * i;
#pragma omp critical
        arrivals++;
#pragma omp single
#pragma omp task
        from_task = squares[SIZE - 1];
    }
    assert(arrivals == 3 && from_task == 49);

#ifdef FIXED
#pragma omp parallel for num_threads(3) reduction(+ : sum)
#else
#pragma omp parallel for num_threads(3)
#endif
    for (int i = 0; i < SIZE; i++)
        sum += squares[i]; // RACE
#ifdef FIXED
    assert(sum == 140);
#endif
}
