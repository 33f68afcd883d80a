openapi: 3.1.0
info:
  title: Gym API
  version: 2.3.0
paths:
  /members:
    get:
      operationId: listMembers
      summary: List members
      x-rate-limit: 416
      x-required-scope: scope_424
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createMembers
      summary: Create members
      x-rate-limit: 396
      x-required-scope: scope_148
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceMembers
      summary: Replace members
      x-rate-limit: 948
      x-required-scope: scope_546
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeMembers
      summary: Remove members
      x-rate-limit: 20
      x-required-scope: scope_487
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /trainers:
    get:
      operationId: listTrainers
      summary: List trainers
      x-rate-limit: 48
      x-required-scope: scope_564
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createTrainers
      summary: Create trainers
      x-rate-limit: 52
      x-required-scope: scope_293
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceTrainers
      summary: Replace trainers
      x-rate-limit: 413
      x-required-scope: scope_177
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeTrainers
      summary: Remove trainers
      x-rate-limit: 843
      x-required-scope: scope_745
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /members/{id}/freeze:
    post:
      operationId: freezeMembership
      summary: Suspend billing during injury or travel
      x-rate-limit: 271
      x-required-scope: scope_495
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /lessons:
    get:
      operationId: listLessons
      summary: List lessons
      x-rate-limit: 544
      x-required-scope: scope_354
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createLessons
      summary: Create lessons
      x-rate-limit: 698
      x-required-scope: scope_248
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceLessons
      summary: Replace lessons
      x-rate-limit: 668
      x-required-scope: scope_687
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeLessons
      summary: Remove lessons
      x-rate-limit: 348
      x-required-scope: scope_157
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /rooms:
    get:
      operationId: listRooms
      summary: List rooms
      x-rate-limit: 420
      x-required-scope: scope_854
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createRooms
      summary: Create rooms
      x-rate-limit: 548
      x-required-scope: scope_322
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceRooms
      summary: Replace rooms
      x-rate-limit: 639
      x-required-scope: scope_131
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeRooms
      summary: Remove rooms
      x-rate-limit: 676
      x-required-scope: scope_495
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /lessons/{id}/waitlist:
    post:
      operationId: joinWaitlist
      summary: Queue for a fully booked class
      x-rate-limit: 136
      x-required-scope: scope_634
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /lockers:
    get:
      operationId: listLockers
      summary: List lockers
      x-rate-limit: 84
      x-required-scope: scope_711
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createLockers
      summary: Create lockers
      x-rate-limit: 804
      x-required-scope: scope_819
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceLockers
      summary: Replace lockers
      x-rate-limit: 372
      x-required-scope: scope_953
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeLockers
      summary: Remove lockers
      x-rate-limit: 120
      x-required-scope: scope_750
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /plans:
    get:
      operationId: listPlans
      summary: List plans
      x-rate-limit: 419
      x-required-scope: scope_820
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createPlans
      summary: Create plans
      x-rate-limit: 454
      x-required-scope: scope_869
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replacePlans
      summary: Replace plans
      x-rate-limit: 280
      x-required-scope: scope_503
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removePlans
      summary: Remove plans
      x-rate-limit: 963
      x-required-scope: scope_253
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /members/{id}/takeout:
    get:
      operationId: exportPersonalData
      summary: Download everything stored about a person
      x-rate-limit: 250
      x-required-scope: scope_917
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /lockers/{id}/unlock:
    post:
      operationId: forceUnlockLocker
      summary: Staff override for a forgotten combination
      x-rate-limit: 163
      x-required-scope: scope_394
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /machines/{id}/fault:
    post:
      operationId: reportEquipmentFault
      summary: Flag a treadmill or rower as out of order
      x-rate-limit: 857
      x-required-scope: scope_766
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /invoices:
    get:
      operationId: listInvoices
      summary: List invoices
      x-rate-limit: 466
      x-required-scope: scope_744
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createInvoices
      summary: Create invoices
      x-rate-limit: 874
      x-required-scope: scope_364
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceInvoices
      summary: Replace invoices
      x-rate-limit: 245
      x-required-scope: scope_131
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeInvoices
      summary: Remove invoices
      x-rate-limit: 504
      x-required-scope: scope_496
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /branches:
    get:
      operationId: listBranches
      summary: List branches
      x-rate-limit: 171
      x-required-scope: scope_390
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createBranches
      summary: Create branches
      x-rate-limit: 254
      x-required-scope: scope_924
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceBranches
      summary: Replace branches
      x-rate-limit: 436
      x-required-scope: scope_878
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeBranches
      summary: Remove branches
      x-rate-limit: 298
      x-required-scope: scope_606
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /branches/{id}/occupancy:
    get:
      operationId: getLiveOccupancy
      summary: Current headcount from the turnstiles
      x-rate-limit: 631
      x-required-scope: scope_378
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /machines:
    get:
      operationId: listMachines
      summary: List machines
      x-rate-limit: 318
      x-required-scope: scope_621
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createMachines
      summary: Create machines
      x-rate-limit: 412
      x-required-scope: scope_720
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceMachines
      summary: Replace machines
      x-rate-limit: 261
      x-required-scope: scope_143
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeMachines
      summary: Remove machines
      x-rate-limit: 260
      x-required-scope: scope_160
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /members/{id}/guest-pass:
    post:
      operationId: issueGuestPass
      summary: Let a friend in for one day
      x-rate-limit: 229
      x-required-scope: scope_140
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /invoices/{id}/dispute:
    post:
      operationId: openChargeDispute
      summary: Contest an incorrect payment
      x-rate-limit: 467
      x-required-scope: scope_901
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
  /vouchers:
    get:
      operationId: listVouchers
      summary: List vouchers
      x-rate-limit: 544
      x-required-scope: scope_771
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    post:
      operationId: createVouchers
      summary: Create vouchers
      x-rate-limit: 425
      x-required-scope: scope_255
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    put:
      operationId: replaceVouchers
      summary: Replace vouchers
      x-rate-limit: 335
      x-required-scope: scope_207
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
    delete:
      operationId: removeVouchers
      summary: Remove vouchers
      x-rate-limit: 362
      x-required-scope: scope_569
      responses:
        '200':
          description: Success
        '400':
          description: Validation error
        '401':
          description: Not authenticated
