// The effects that rows refer to. Where an opcode has an order or a scope, this is the manual's default for it.
#pragma once

#include "ptxkit/isa/effects.h"

namespace ptxkit::isa::does {

using E = Effect;
using O = Order;
using S = Scope;
using P = Proxy;
using C = Completion;
using By = Participants;

// clang-format off
inline constexpr Effects
    kMove              {.only_moves = true},
    kSelect            {.only_moves = true, .may_drop_input = true},
    kMask              {.may_drop_input = true},
    kCarry             {.reads_carry = true},
    kRoutine           {.calls_routine = true},
    kQuery             {.kind = E::Query},
    kHint              {.kind = E::Hint},
    kAllocate          {.kind = E::Allocate},
    kAllocateInWarp    {.kind = E::Allocate, .participants = By::Warp},
    kAllocateInGroup   {.kind = E::Allocate, .participants = By::Warpgroup},

    kLoad              {.kind = E::Load,   .order = O::Weak},
    kStore             {.kind = E::Store,  .order = O::Weak},
    kAtomic            {.kind = E::Atomic, .order = O::Relaxed, .scope = S::Gpu},
    kSystemAtomic      {.kind = E::Atomic, .order = O::Relaxed, .scope = S::System},
    kAsyncStore        {.kind = E::Store,  .order = O::Weak, .completion = C::Never},
    kAsyncAtomic       {.kind = E::Atomic, .order = O::Relaxed, .scope = S::Cluster, .completion = C::Never},
    kTextureLoad       {.kind = E::Load,   .order = O::Weak, .proxy = P::Texture},
    kSurfaceLoad       {.kind = E::Load,   .order = O::Weak, .proxy = P::Surface},
    kSurfaceStore      {.kind = E::Store,  .order = O::Weak, .proxy = P::Surface},
    kSurfaceAtomic     {.kind = E::Atomic, .order = O::Relaxed, .scope = S::Gpu, .proxy = P::Surface},

    kCopy              {.kind = E::Copy,   .order = O::Weak, .completion = C::CopyGroup},
    kCommitCopies      {.kind = E::Commit, .completion = C::CopyGroup},
    kWaitForCopies     {.kind = E::Wait,   .completion = C::CopyGroup},
    kArriveAfterCopies {.kind = E::MbarrierArrive, .order = O::Release, .scope = S::Cta, .completion = C::CopyGroup},
    kBulkCopy          {.kind = E::Copy,   .order = O::Weak, .proxy = P::Async, .completion = C::BulkGroup},
    kBulkReduce        {.kind = E::Copy,   .order = O::Relaxed, .scope = S::Gpu, .proxy = P::Async, .completion = C::BulkGroup},
    kCommitBulk        {.kind = E::Commit, .completion = C::BulkGroup},
    kWaitForBulk       {.kind = E::Wait,   .completion = C::BulkGroup},
    kPublishTensorMap  {.kind = E::Copy,   .order = O::Release, .proxy = P::TensorMap, .participants = By::Warp},
    kFabricCopy        {.kind = E::Copy,   .order = O::Relaxed, .scope = S::System, .proxy = P::Fabric, .completion = C::Mbarrier},
    kFabricReduce      {.kind = E::Copy,   .order = O::Relaxed, .scope = S::System, .proxy = P::Fabric, .completion = C::Mbarrier,
                        .participants = By::Lanes},
    kCommitFabric      {.kind = E::Commit, .completion = C::FabricGroup},
    kWaitForFabric     {.kind = E::Wait,   .completion = C::FabricGroup},
    kCancelCluster     {.kind = E::Store,  .order = O::Weak, .proxy = P::Async, .completion = C::Mbarrier},

    kExchange          {.kind = E::Exchange, .participants = By::Lanes},
    kTranspose         {.kind = E::Exchange, .participants = By::Warp},
    kLoadMatrix        {.kind = E::Load,   .order = O::Weak, .participants = By::Warp},
    kStoreMatrix       {.kind = E::Store,  .order = O::Weak, .participants = By::Warp},
    kMultiply          {.kind = E::MatrixMultiply, .participants = By::Warp},
    kWgmma             {.kind = E::MatrixMultiply, .proxy = P::Async, .completion = C::WgmmaGroup, .participants = By::Warpgroup},
    kFenceWgmma        {.kind = E::Fence,  .completion = C::WgmmaGroup, .participants = By::Warpgroup},
    kCommitWgmma       {.kind = E::Commit, .completion = C::WgmmaGroup, .participants = By::Warpgroup},
    kWaitForWgmma      {.kind = E::Wait,   .completion = C::WgmmaGroup, .participants = By::Warpgroup},

    kTmemLoad          {.kind = E::Load,   .order = O::Weak, .completion = C::TensorMemoryWait, .participants = By::Warp},
    kTmemStore         {.kind = E::Store,  .order = O::Weak, .completion = C::TensorMemoryWait, .participants = By::Warp},
    kWaitForTmem       {.kind = E::Wait,   .completion = C::TensorMemoryWait, .participants = By::Warp},
    kTmemCopy          {.kind = E::Copy,   .order = O::Weak, .proxy = P::Async, .completion = C::TensorMemoryCommit},
    kTmemMultiply      {.kind = E::MatrixMultiply, .proxy = P::Async, .completion = C::TensorMemoryCommit},
    kFenceTmem         {.kind = E::Fence,  .completion = C::TensorMemoryCommit},
    kArriveAfterTmem   {.kind = E::MbarrierArrive, .order = O::Relaxed, .scope = S::Cluster, .completion = C::TensorMemoryCommit},

    kFence             {.kind = E::Fence,  .order = O::AcquireRelease},
    kMembar            {.kind = E::Fence,  .order = O::Sequential},
    kWarpBarrier       {.kind = E::Barrier,       .order = O::AcquireRelease, .scope = S::Cta,     .participants = By::Lanes},
    kBarrier           {.kind = E::Barrier,       .order = O::AcquireRelease, .scope = S::Cta,     .participants = By::Block},
    kBarrierArrive     {.kind = E::BarrierArrive, .order = O::Release,        .scope = S::Cta,     .participants = By::Block},
    kClusterArrive     {.kind = E::BarrierArrive, .order = O::Release,        .scope = S::Cluster, .participants = By::Cluster},
    kClusterWait       {.kind = E::BarrierWait,   .order = O::Acquire,        .scope = S::Cluster, .participants = By::Cluster},
    kStartNextGrid     {.kind = E::BarrierArrive,                                                  .participants = By::Grid},
    kWaitForGrid       {.kind = E::BarrierWait,   .order = O::Acquire,        .scope = S::Gpu,     .participants = By::Grid},
    kMbarrierSetUp     {.kind = E::MbarrierSetUp,    .order = O::Weak},
    kMbarrierArrive    {.kind = E::MbarrierArrive,   .order = O::Release,     .scope = S::Cta},
    kMbarrierTransact  {.kind = E::MbarrierTransact, .order = O::Relaxed,     .scope = S::Cta},
    kMbarrierWait      {.kind = E::MbarrierWait,     .order = O::Acquire,     .scope = S::Cta},

    kBranch            {.kind = E::Branch},
    kCall              {.kind = E::Call, .may_drop_input = true},
    kReturn            {.kind = E::Return},
    kExit              {.kind = E::Exit},
    kAnything          {.kind = E::Anything, .may_drop_input = true};
// clang-format on

}  // namespace ptxkit::isa::does
