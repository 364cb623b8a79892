/** The history in the database: writing, pruning and reading it. */
@NullMarked
package io.belfry.monitor.history;

import org.jspecify.annotations.NullMarked;
