/** How each measured server is started and spoken to. */
@NullMarked
package io.belfry.bench.speed.servers;

import org.jspecify.annotations.NullMarked;
