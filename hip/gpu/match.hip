/* What matching does with frames that are on the device. */
#include "compute/kernel.h"
#include "picture/grid.h"
#include "picture/rewrite.h"

constexpr int THREADS = VH_SAMPLES_THREADS_X * VH_SAMPLES_THREADS_Y;

VH_DEVICE int own_column()
{
    return (int)(blockIdx.x * VH_SAMPLES_THREADS_X + threadIdx.x);
}

VH_DEVICE int own_row()
{
    return (int)(blockIdx.y * VH_SAMPLES_THREADS_Y + threadIdx.y);
}

VH_KERNEL(fill_grid, VhGrid, THREADS)
{
    const int x = own_column(), y = own_row();
    if (x < args.columns && y < args.rows)
        args.cells[y * args.columns + x] = vh_grid_cell(&args, x, y);
}

VH_KERNEL(copy_plane, VhPlaneCopy, THREADS)
{
    const int x = own_column(), y = own_row();
    if (x < args.to.width && y < args.to.height)
        vh_copy_sample(&args, x, y, args.to.depth > 8);
}

VH_KERNEL(recolour_plane, VhRecolour, THREADS)
{
    const int x = own_column(), y = own_row();
    if (x < args.to.width && y < args.to.height)
        vh_recolour_sample(&args, x, y);
}
