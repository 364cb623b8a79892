/** The history's configuration and route. */
@NullMarked
package io.belfry.server.watch.history;

import org.jspecify.annotations.NullMarked;
