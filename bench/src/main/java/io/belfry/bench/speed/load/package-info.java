/** The load generator, and how it reads what a server uses. */
@NullMarked
package io.belfry.bench.speed.load;

import org.jspecify.annotations.NullMarked;
